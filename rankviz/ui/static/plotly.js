// Plotly is large, so it is fetched when the first chart needs it.

import { el, toast } from "./dom.js";

/** @type {Promise<Window["Plotly"]> | null} */
let library = null;

export function loadPlotly() {
  library ??= new Promise((resolve) => {
    const onerror = () => {
      library = null;
      toast("The charts could not be loaded.", { error: true });
    };
    document.head.append(el("script", { src: "rv/plotly.min.js", onload: () => resolve(window.Plotly), onerror }));
  });
  return library;
}
