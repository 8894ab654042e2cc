// The front end's side of Jupyter's widget protocol, as far as tests need it.

/** Collects the widgets that the notebook's kernel opens, with their latest state. */
export function watchWidgets(book) {
  const models = [];
  book.kernel.registerCommTarget("jupyter.widget", (comm, { content, buffers }) => {
    const model = { comm, state: content.data.state, buffers };
    comm.onMsg = (message) => {
      if (message.content.data.method !== "update") return;
      Object.assign(model.state, message.content.data.state);
      model.buffers = message.buffers;
    };
    /** Changes it as a user would. Resolves to the messages that the change caused before the kernel went idle. */
    model.set = async (state, paths = [], sent = []) => {
      const messages = [];
      Object.assign(model.state, state);
      const future = comm.send({ method: "update", state, buffer_paths: paths }, {}, sent);
      future.onIOPub = (message) => void messages.push(message);
      await future.done;
      return messages;
    };
    models.push(model);
  });
  return (name) => models.findLast(({ state }) => state._model_name === `${name}Model`);
}
