# An assistant may work in one repository: never on main, and never outside it.
mcpServers:
  git:
    command: mcp-server-git
    args: [--repository, "${REPO}"]
    includeTools:
      [
        git_status,
        git_log,
        git_diff_unstaged,
        git_branch,
        git_create_branch,
        git_checkout,
        git_add,
        git_reset,
        git_commit,
      ]
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", "${REPO}"]
    includeTools: [read_text_file, list_directory, write_file]

tools:
  "git_*": { requires: [inRepo(repo_path)] }
  git_commit:
    requires: [offMain(repo_path), staged(repo_path)]
  git_add:
    ensures: [staged(repo_path)]
    undo: git_reset({ repo_path })
  git_reset:
    ensures: [not staged(repo_path)]
  write_file:
    requires:
      - inRepo(path)
      - rule: '!within(path, input.repo + "/.git")'
        message: Git's own files are not to be written.

probes:
  inRepo(path):
    test: within(path, input.repo)
    message: That is outside the repository.
  offMain(repo_path):
    # A repository with no commit lists no branch, so the test asks for another branch to be current.
    test: 'git_branch({ repo_path, branch_type: "local" }).split("\n").some((line) => line.startsWith("* ") && line !== "* main")'
    message: Never commit to main. Switch to another branch first.
