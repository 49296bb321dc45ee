/** Turns one of this folder's modules into a Streamlit component: built once, then updated. */

/**
 * @typedef {(message: object) => void} Send
 * @typedef {{ update: (data: any) => void }} Instance
 * @typedef {{ default: (root: HTMLElement, send: Send) => Instance, styles?: string[] }} Part
 * @typedef {{ parentElement: ShadowRoot, data: any, setTriggerValue: (name: string, value: object) => void }} Host
 */

/** @type {Map<string, Promise<CSSStyleSheet>>} */
const sheets = new Map();

/** @param {string} name a file in this folder */
function sheet(name) {
  const found =
    sheets.get(name) ??
    fetch(new URL(name, import.meta.url)).then(async (file) => new CSSStyleSheet().replace(await file.text()));
  sheets.set(name, found);
  return found;
}

/**
 * The part's default export gets an element to fill and a way to message Python; its `styles` name CSS files.
 * @param {Part} part
 */
export async function adapt(part) {
  const styles = await Promise.all(["base.css", ...(part.styles ?? [])].map(sheet));
  /** @type {WeakMap<ShadowRoot, { host: Host, root: HTMLElement, instance: Instance }>} */
  const mounted = new WeakMap();
  return (/** @type {Host} */ host) => {
    const shadow = host.parentElement;
    const data = Array.isArray(host.data) ? host.data[0] : host.data; // all but bytes come in a list
    const known = mounted.get(shadow);
    if (known?.root.isConnected) {
      known.host = host;
      known.instance.update(data);
      return;
    }
    shadow.adoptedStyleSheets = styles;
    const root = shadow.appendChild(document.createElement("div"));
    root.className = "root";
    /** @type {Send} */
    const send = (message) => (mounted.get(shadow)?.host ?? host).setTriggerValue("message", message);
    const instance = part.default(root, send);
    mounted.set(shadow, { host, root, instance });
    instance.update(data);
  };
}
