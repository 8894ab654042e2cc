// A JupyterLab extension that highlights each cell in its own language. JupyterLab gives all the cells of a notebook
// their kernel's. It imports nothing, so it needs no build, and `broadhead install` copies it as it is.

(() => {
  const TYPESCRIPT = "application/typescript";
  /** As kernel/magics.ts reads a cell: comments and %%time may come first, and a line magic means Python too. */
  const MAGIC = /^(?:\s*(?:(?:\/\/|#|%%time).*\n|\/\*(?:(?!\*\/)[\s\S])*\*\/))*\s*(%%python\b|%%sql\b|%\w)/;

  function languageOf(source) {
    const magic = MAGIC.exec(source)?.[1];
    if (!magic) return TYPESCRIPT;
    return magic === "%%sql" ? "text/x-sql" : "text/x-ipython";
  }

  function follow(notebook) {
    const followed = new WeakSet();
    const highlight = (cell) => {
      if (notebook.codeMimetype !== TYPESCRIPT) return;
      cell.mimeType = languageOf(cell.sharedModel.getSource());
    };
    const followAll = () => {
      for (const cell of notebook.model?.cells ?? []) {
        if (cell.type !== "code" || followed.has(cell)) continue;
        followed.add(cell);
        cell.contentChanged.connect(highlight);
        // JupyterLab sets it back when it draws the cell, and when the kernel tells its language.
        cell.mimeTypeChanged.connect(() => queueMicrotask(() => cell.isDisposed || highlight(cell)));
        highlight(cell);
      }
    };
    notebook.model.cells.changed.connect(followAll);
    followAll();
  }

  const plugin = {
    id: "broadhead:highlight",
    description: "Highlights the Python and SQL cells of Broadhead's notebooks in their own languages.",
    autoStart: true,
    activate(app) {
      app.docRegistry.addWidgetExtension("Notebook", { createNew: (panel) => follow(panel.content) });
    },
  };

  // JupyterLab loads an extension through the two methods of a module federation container.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.broadhead = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
