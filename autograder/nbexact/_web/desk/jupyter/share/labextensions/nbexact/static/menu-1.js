// Adds the review desk to JupyterLab's Nbgrader menu. It is written as the module container that JupyterLab
// loads, so it needs no build. Browsers keep this file for good: give it a new name when you change it.
(() => {
  let shared;
  const command = "nbexact:review";

  async function plugin() {
    const { IMainMenu } = (await Object.values(shared["@jupyterlab/mainmenu"])[0].get())();
    return {
      id: command,
      autoStart: true,
      optional: [IMainMenu],
      activate(app, bar) {
        app.commands.addCommand(command, {
          label: document.documentElement.lang.startsWith("fr") ? "Poste de révision" : "Review Desk",
          // In a tab of its own, as JupyterHub forbids frames.
          execute: () => void window.open(`${app.serviceManager.serverSettings.baseUrl}nbexact/review`),
        });
        app.restored.then(() => bar?.menus.find((m) => m.id === "jp-mainmenu-nbgrader")?.addItem({ command }));
      },
    };
  }

  (window._JUPYTERLAB ??= {}).nbexact = {
    init: (scope) => void (shared = scope),
    get: () => plugin().then((made) => () => ({ __esModule: true, default: made })),
  };
})();
