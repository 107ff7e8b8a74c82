/** The explorer or one app, as anywidget loads it. One store serves all the views of a model. */
import { render } from "preact";
import { takeOverAbandonedOutputs } from "./abandoned_outputs.ts";
import { AppAlone } from "./apps/alone.tsx";
import { isSaved, type Model, widgetChannel } from "./kernel/widget_channel.ts";
import { Store } from "./store/store.ts";
import { App } from "./views/app.tsx";

export default function () {
  let store: Store;
  let app: string | undefined;
  let saved: Promise<boolean>;

  async function draw(el: HTMLElement): Promise<(() => void) | undefined> {
    if (await saved) return; // it holds one tool, and the static view holds them all
    el.replaceChildren();
    render(app ? <AppAlone store={store} id={app} /> : <App store={store} />, el);
    if (!app) store.start();
    return () => render(null, el);
  }

  return {
    // On the model, since a view's listeners are removed with it, as when its cell is moved.
    initialize({ model }: { model: Model }): void {
      store = new Store(model.get("_opening"), widgetChannel(model));
      app = model.get("_app");
      saved = isSaved(model);
      takeOverAbandonedOutputs(store.id, draw);
    },
    render: ({ el }: { el: HTMLElement }) => draw(el),
  };
}
