/**
 * Lets the uploader beside it take a folder, chosen or dropped. Streamlit would lose the paths of a dropped
 * one, and take minutes over a thousand files. So they go as one: a line that lists them, and then their bytes.
 */

import { button, counted, element } from "./dom.js";
import { uploaderBeside } from "./streamlit.js";

/** @typedef {{ bundle: string, suffixes: string[] | null, unsent: string[], mostFiles: number, mostBytes: number }} Rules */

/** @param {HTMLElement} root */
export default function folderButton(root) {
  /** @type {Rules} */
  let rules;
  const chooser = Object.assign(element("input"), { type: "file", webkitdirectory: true, hidden: true });
  const complaint = element("p", "complaint");
  complaint.role = "alert";
  root.append(
    button("Choose a folder", () => chooser.click()),
    chooser,
    complaint,
  );

  /** @param {Iterable<File> | AsyncIterable<File>} found */
  async function send(found) {
    const files = [];
    for await (const file of found) {
      if (isWanted(file.name, rules) && files.push(file) > rules.mostFiles) break;
    }
    complaint.textContent = objection(files, rules);
    if (complaint.textContent) return;
    const contents = JSON.stringify(files.map((file) => [file.name, file.size]));
    uploaderBeside(root)?.upload(new File([contents, "\n", ...files], rules.bundle));
  }

  chooser.addEventListener("change", async () => {
    await send([...(chooser.files ?? [])].map((file) => named(file, file.webkitRelativePath)));
    chooser.value = "";
  });

  document.addEventListener(
    "drop",
    function dropped(event) {
      if (!root.isConnected) return document.removeEventListener("drop", dropped, true);
      const entries = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
      const uploader = uploaderBeside(root);
      if (!uploader?.holds(event.target) || !entries.some((entry) => entry.isDirectory)) return;
      event.preventDefault();
      event.stopPropagation();
      uploader.endDrag(event);
      send(filesIn(entries, rules));
    },
    true,
  );

  return {
    /** @param {Rules} data */
    update(data) {
      rules = data;
    },
  };
}

/**
 * @param {File} file
 * @param {string} path
 */
const named = (file, path) => new File([file], path.replace(/^\//, ""));

/**
 * @param {string} path
 * @param {Rules} rules
 */
function isWanted(path, { suffixes, unsent }) {
  const fits = !suffixes || suffixes.some((suffix) => path.toLowerCase().endsWith(`.${suffix}`));
  return fits && !path.split("/").some((part, place) => place > 0 && unsent.includes(part));
}

/**
 * @param {File[]} files
 * @param {Rules} rules
 */
function objection(files, { mostFiles, mostBytes }) {
  if (!files.length) return "That folder holds no file that can be used here. Choose another.";
  if (files.length > mostFiles)
    return `That is over the limit of ${counted(mostFiles, "file")}. Choose a folder further in.`;
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return bytes > mostBytes ? `That is over the limit of ${mostBytes / 1e6} MB in all. Choose a folder further in.` : "";
}

/**
 * @param {FileSystemEntry[]} entries
 * @param {Rules} rules
 * @returns {AsyncGenerator<File>}
 */
async function* filesIn(entries, rules) {
  for (const entry of entries) {
    if (entry.isFile) {
      const file = await new Promise((resolve) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, () => resolve(null)));
      if (file) yield named(file, entry.fullPath);
    } else if (!rules.unsent.includes(entry.name)) {
      const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
      /** @type {() => Promise<FileSystemEntry[]>} A reader gives about a hundred at a time. */
      const next = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
      for (let some = await next(); some.length; some = await next()) yield* filesIn(some, rules);
    }
  }
}
