# A coding agent that retries until the tests pass. In this folder:
#   surefoot run "Make the tests pass" --model PROVIDER:NAME --yes --reflect 3 --until "npm test"
instructions: |
  The code is in src/ and its tests are in test/. Give paths from the project's root, such as src/duration.js.
  You can change only src/. The tests are run for you when you answer.

mcpServers:
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", .]
    # Naming the tools leaves out move_file, and any write that a later version of the server adds.
    includeTools: [list_directory, read_text_file, search_files, write_file, edit_file]

tools:
  write_file: { requires: [inSrc(path)] }
  edit_file: { requires: [inSrc(path)] }

probes:
  # What may be edited is listed, since what may not (the tests, package.json, this file) has too many spellings.
  inSrc(path): '/^(\.\/)?src\/([\w-]+\/)*[\w-]+\.js$/.test(path)'
