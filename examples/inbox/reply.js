// The address comes from a mail, so the call waits for a person, even with --yes.
const mails = await mail.list({});
for (const { from, subject } of mails.filter((one) => one.urgent)) {
  await mail.send({ to: from, body: `I have seen "${subject}" and will answer today.` });
}
