// Parallel coordinates. Lines are on two canvases, all in grey and the selection in colour; axes are SVG.

function parallelView() {
  const plot = find(".parallel");
  const [behind, before] = plot.querySelectorAll("canvas");
  const overlay = plot.querySelector("svg");
  const marks = svg("g");
  const [TOP, BOTTOM, MOST_AXES, LEAST_GAP, BATCH] = [58, 34, 13, 70, 400];
  const GROUPS = { input: "INPUTS", feature: "FEATURES", output: "PERFORMANCE" };
  const hidden = new Set();
  let axes = [];
  let bottom = 0;

  // Where there are many columns, inputs that say least start hidden: constants, then those of two values.
  for (const most of [1, 2]) {
    if (plotted.length - hidden.size <= MOST_AXES) break;
    byRole("input").filter((c) => new Set(c.values).size <= most).forEach((c) => hidden.add(c));
  }
  find(".chooser div").append(
    ...plotted.map((column) => {
      const box = html("input", { type: "checkbox", onchange: () => toggle(column) });
      box.checked = !hidden.has(column);
      return html("label", {}, box, " ", column.title);
    }),
  );

  function toggle(column) {
    if (!hidden.delete(column)) hidden.add(column);
    state.brushes.delete(column);
    layOut();
    select();
  }

  function layOut() {
    const columns = plotted.filter((column) => !hidden.has(column));
    plot.style.minWidth = `${LEAST_GAP * columns.length + 100}px`;
    bottom = plot.clientHeight - BOTTOM;
    const gap = (plot.clientWidth - 118) / Math.max(columns.length - 1, 1);
    axes = columns.map((column, place) => {
      return { column, x: 56 + gap * place, y: scaleOf(column, bottom, TOP) };
    });
    overlay.replaceChildren(...Object.keys(GROUPS).flatMap(groupLabel), marks, ...axes.map((a) => drawnAxis(a, gap)));
    plot.querySelector(".directions").replaceChildren(...axes.filter((a) => a.column.role === "output").map((a) => directionMenu(a, gap)));
    drawLines(behind, rows, () => "#d8d8d8");
  }

  function groupLabel(role) {
    const group = axes.filter((axis) => axis.column.role === role);
    if (!group.length) return [];
    const [x1, x2] = [group[0].x - 28, group.at(-1).x + 28];
    return [svg("line", { class: "rule", x1, x2, y1: 16, y2: 16 }), svg("text", { class: "group", x: x1, y: 11 }, GROUPS[role])];
  }

  function drawnAxis({ column, x, y }, gap) {
    const room = Math.floor(Math.min(gap, 110) / 7.6);
    const name = column.title;
    const cut = name.length > room ? name.lastIndexOf(" ", room) : -1;
    const lines = cut > 0 ? [name.slice(0, cut), name.slice(cut + 1)] : ["", name];
    const grip = svg("rect", { class: "grip", "data-column": column.name, x: x - 16, y: TOP - 8, width: 32, height: bottom - TOP + 16 });
    const drag = (start, now) => {
      brush(column, y, start[1], now[1]);
      select();
    };
    draggable(grip, plot, drag, () => state.brushes.delete(column) && select());
    return svg(
      "g",
      {},
      svg("line", { class: "axis", x1: x, x2: x, y1: TOP, y2: bottom }),
      ...lines.map((line, i) =>
        svg("text", { class: "name", x, y: 32 + 13 * i, "text-anchor": "middle" }, shortened(line, room + 1), svg("title", {}, name)),
      ),
      svg("text", { x: x - 5, y: TOP + 4, "text-anchor": "end" }, column.unit),
      ...ticks(column, 6).flatMap(([value, label]) => [
        svg("line", { class: "axis", x1: x, x2: x + 3, y1: y(value), y2: y(value) }),
        svg("text", { class: "tick", x: x + 5, y: y(value) + 3.5 }, shortened(label, Math.floor(gap / 5.2))),
      ]),
      grip,
    );
  }

  function directionMenu({ column, x }, gap) {
    const choices = { "": "no direction", minimize: "↓ minimize", maximize: "↑ maximize" };
    const menu = html(
      "select",
      { style: `left: ${x}px; max-width: ${gap - 3}px`, "aria-label": `Direction of ${column.name}`, class: column.direction ? "" : "unknown" },
      ...Object.entries(choices).map(([value, text]) => html("option", { value }, text)),
    );
    menu.value = column.direction ?? "";
    menu.addEventListener("change", () => {
      column.direction = menu.value || null;
      menu.classList.toggle("unknown", !column.direction);
      state.front = currentFront();
      state.frontOnly &&= state.front.includes(1);
      select();
    });
    return menu;
  }

  /** An SVG path through a value on each axis, with a gap where one is blank. */
  function pathThrough(valueOn) {
    let last = null;
    const pieces = axes.map(({ column, x, y }) => {
      const [from, value] = [last, valueOn(column)];
      last = value === null ? null : [x, clamp(y(value), TOP - 8, bottom + 8)];
      if (!last) return "";
      const bend = from && 0.35 * (x - from[0]);
      return from ? `C${from[0] + bend} ${from[1]} ${x - bend} ${last[1]} ${x} ${last[1]}` : `M${x} ${last[1]}`;
    });
    return pieces.join("");
  }

  function drawLines(canvas, drawn, colourOf) {
    const pen = penOf(canvas);
    pen.globalAlpha = clamp(7 / Math.sqrt(drawn.length), 0.08, 0.85);
    // Lines fan out a little within a category, so that its width shows how many pass.
    const fan = (row) => ((row * 0.618034) % 1) * 0.36 - 0.18;
    // A batch a frame keeps a drag smooth, and the next change drops what is left.
    const drawFrom = (first) => {
      for (const row of drawn.slice(first, first + BATCH)) {
        pen.strokeStyle = colourOf(row);
        pen.stroke(new Path2D(pathThrough((c) => (c.levels ? c.values[row] + fan(row) : c.values[row]))));
      }
      if (first + BATCH < drawn.length) canvas.frame = requestAnimationFrame(() => drawFrom(first + BATCH));
    };
    cancelAnimationFrame(canvas.frame);
    drawFrom(0);
  }

  function drawMarks() {
    const trace = (design, style) => (design ? [svg("path", { class: `trace ${style}`, d: pathThrough((c) => valueOf(design, c)) })] : []);
    const boxes = axes.filter(({ column }) => state.brushes.has(column)).map(({ column, x, y }) => {
      const [low, high] = state.brushes.get(column).map((end) => clamp(y(end), TOP - 6, bottom + 6));
      return svg("rect", { class: "brush", x: x - 7, y: high, width: 14, height: low - high, rx: 3 });
    });
    marks.replaceChildren(...trace(state.picked, "halo"), ...trace(state.picked, ""), ...trace(state.passing, "passing"), ...boxes);
  }

  on("size", layOut);
  on("selection size", () => drawLines(before, state.selection, (row) => leaves[data.leaf[row]].colour));
  on("selection size picked passing", drawMarks);
}
