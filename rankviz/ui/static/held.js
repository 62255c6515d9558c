// The browser may store no picture, but a page shares one among its images for as long as any of them holds it.

import { el } from "./dom.js";

export class HeldPictures {
  /** @type {Map<string, HTMLImageElement>} */
  #images = new Map();
  #most;

  /** @param {number} most */
  constructor(most) {
    this.#most = most;
  }

  /**
   * Returns the address, and lets go of the picture that has waited longest.
   * @param {string} src
   */
  hold(src) {
    const images = this.#images;
    const image = images.get(src) ?? el("img", { src, onerror: () => images.delete(src) });
    images.delete(src);
    images.set(src, image);
    if (images.size > this.#most) images.delete(images.keys().next().value ?? "");
    return src;
  }

  clear() {
    this.#images.clear();
  }
}
