// anywidget takes one module, as text. The others come as texts too, and are linked here, so the
// widget needs no bundler and asks no server for a file.

const ROOT = "file:///";
const IMPORTED = /\.\.?\/[\w/-]+\.js(?=";$)/gm;

async function load(sources, entry) {
  const links = new Map();
  const link = (url) => {
    if (!links.has(url)) {
      const linked = (relative) => link(new URL(relative, url).href);
      const text = sources[url.slice(ROOT.length)].replaceAll(IMPORTED, linked);
      links.set(url, URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
    }
    return links.get(url);
  };
  const module = await import(link(ROOT + entry));
  for (const each of links.values()) URL.revokeObjectURL(each);
  return module;
}

export default {
  async render(context) {
    const { render } = await load(context.model.get("_modules"), "notebook/widget.js");
    return render(context);
  },
};
