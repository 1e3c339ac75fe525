// Results fill in the body. The address comes from the person, so nothing waits.
const mails = await mail.list({});
const lines = mails.map(({ from, subject, urgent }) => `${urgent ? "!" : "-"} ${subject} (${from})`);
await mail.send({ to: input.me, body: lines.join("\n") });
console.log(`Sent a digest of ${mails.length} mails to ${input.me}.`);
