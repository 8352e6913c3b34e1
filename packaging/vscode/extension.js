// Starts `arrears lsp` for the folders of the window.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/**
 * @param {import("vscode").ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = async (context) => {
  if (!workspace.workspaceFolders) return;
  const settings = workspace.getConfiguration("arrears");
  const args = ["lsp"];
  if (settings.get("doubts")) args.push("--doubts");
  if (settings.get("closedWorld")) args.push("--closed-world");

  // Any file can keep code alive, so the server hears of all.
  const client = new LanguageClient(
    "arrears",
    { command: settings.get("path", "arrears"), args },
    { documentSelector: [{ scheme: "file" }] },
  );
  context.subscriptions.push(client);
  await client.start();
};
