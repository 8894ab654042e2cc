import assert from "node:assert/strict";
import { afterAll, describe, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";
import { watchWidgets } from "../support/widgets.js";

const VIEW = "application/vnd.jupyter.widget-view+json";

for (const link of ["auto", "shared-memory"]) {
  describe(`Python's widgets, with BROADHEAD_BRIDGE=${link}`, async () => {
    const jupyter = await startJupyter({ env: { BROADHEAD_BRIDGE: link } });
    afterAll(() => jupyter.stop());
    const book = await jupyter.open();
    const latest = watchWidgets(book);
    const python = (code) => book.ok(`%%python\n${code}`);

    test("a slider's value travels both ways, and a reloaded page can find it", async () => {
      const cell = await python("import ipywidgets as w\nslider = w.IntSlider(3)\nslider");
      const slider = latest("IntSlider");
      assert.deepEqual([cell.data[VIEW].model_id, slider.state.value], [slider.comm.commId, 3]);
      await slider.set({ value: 7 });
      assert.equal(await book.value("%%python\nslider.value"), "7");
      await python("slider.value = 9");
      assert.equal(slider.state.value, 9);
      const { comms } = (await book.kernel.requestCommInfo({ target_name: "jupyter.widget" })).content;
      assert.ok(slider.comm.commId in comms);
    });

    test("@interact's output widget claims what the function prints and raises", async () => {
      await python("@w.interact(n=(0, 10))\ndef inverse(n=5): print(1 / n)");
      const messages = await latest("IntSlider").set({ value: 4 });
      const claimed = messages.findIndex(({ content }) => content.data?.state?.msg_id);
      assert.equal(messages[claimed].content.data.state.msg_id, messages[0].parent_header.msg_id);
      assert.ok(claimed < messages.findIndex(({ content }) => content.text?.startsWith("0.25")));
      const failed = await latest("IntSlider").set({ value: 0 });
      assert.equal(failed.find(({ header }) => header.msg_type === "error").content.ename, "ZeroDivisionError");
    });

    test("binary buffers travel both ways", async () => {
      await python("image = w.Image(value=bytes([0, 255, 7]))");
      const [buffer] = latest("Image").buffers;
      assert.deepEqual([buffer.byteLength, buffer.getUint8(1)], [3, 255]);
      await latest("Image").set({}, [["value"]], [Uint8Array.of(9, 200).buffer]);
      assert.equal(await book.value("%%python\nlist(bytes(image.value))"), "[9, 200]");
    });

    test("tqdm takes the kernel for a notebook, and its bar fills", async () => {
      const cell = await python("from tqdm.auto import tqdm\nfor _ in tqdm(range(50)): pass");
      assert.deepEqual([VIEW in cell.of("display_data")[0].data, cell.stderr], [true, ""]);
      await until(() => latest("FloatProgress").state.value === 50, "the bar to fill");
    });
  });
}
