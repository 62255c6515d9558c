// What kind of element a selector finds in the templates. One that is not listed is a plain HTMLElement.

type ElementFor<Selector extends string> = Selector extends `${string} img` | "img" | `#${ImageId}`
  ? HTMLImageElement
  : Selector extends `${string}input` | `#${InputId}`
    ? HTMLInputElement
    : Selector extends `${string} button` | `#${ButtonId}`
      ? HTMLButtonElement
      : Selector extends `dialog${string}` | `#${string}-dialog` | "#viewer"
        ? HTMLDialogElement
        : Selector extends keyof OtherElements
          ? OtherElements[Selector]
          : HTMLElement;

type ImageId = "viewer-image" | "person-portrait" | "person-face" | "person-photo";
type InputId = "save-name" | "person-name" | "folder" | `${End}-text` | "tile-size" | "best" | "variety" | "file-picker";
type ButtonId = "undo" | `${string}-undo` | "redo" | "swap" | "clear" | "save-confirm" | "export-go" | "selection-arrange";

interface OtherElements {
  "#compare-x": HTMLSelectElement;
  "#compare-y": HTMLSelectElement;
  "#blend": HTMLSelectElement;
  "#sheet-tiles": HTMLSelectElement;
  "#sheet-footer": HTMLInputElement;
  "#face-choice": HTMLSelectElement;
  "#orders": HTMLSelectElement;
  "#viewer-move": HTMLSelectElement;
  "#job-bar": HTMLProgressElement;
  "#export-bar": HTMLProgressElement;
  "#export-form": HTMLFormElement;
}

/** Names with a hyphen, and `role`, are attributes. */
type ElementProperties<Tag extends keyof HTMLElementTagNameMap> = Partial<HTMLElementTagNameMap[Tag]> & {
  [attribute: `${string}-${string}`]: string | number | boolean;
};

type Tile = HTMLDivElement & { photo?: PlacedPhoto };

// The browser turns these values into text.
interface Element {
  setAttribute(name: string, value: number | boolean): void;
}

// The little of Plotly that is used.
interface Window {
  Plotly: { react(node: HTMLElement, data: object[], layout: object, config: object): Promise<Plot> };
}

interface Plot extends HTMLElement {
  removeAllListeners(name: string): void;
  on(name: string, listener: (happened: { points: PlotPoint<never>[]; event: MouseEvent }) => void): void;
}

interface PlotPoint<Data> {
  customdata: Data;
  x: number;
  y: number;
}
