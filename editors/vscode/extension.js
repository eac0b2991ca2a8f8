// Starts the language server for rules files.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = vscode.workspace.getConfiguration("rewrite");
  client = new LanguageClient("rewrite", { command: settings.get("program"), args: ["lsp"] }, {
    documentSelector: [{ language: "rewrite" }],
    initializationOptions: { prove: settings.get("prove") },
    synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{rules,toml}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
