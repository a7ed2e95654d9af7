// Connect the views, and draw them whenever the page's width changes.

[barView, treeView, parallelView, scatterView, designView, exemplarsView, tableView].forEach((view) => view());
on("size", drawSolids);
state.picked = exemplarDesign(families[0], families[0].exemplars[0]);

let width = root.clientWidth;
["size", "selection", "picked"].forEach(announce);
// Where the axes do not all fit, start at the outputs, which come last.
find(".axes .scroll").scrollLeft = find(".axes .scroll").scrollWidth;
new ResizeObserver(() => {
  if (width === root.clientWidth) return;
  width = root.clientWidth;
  announce("size");
}).observe(root);
