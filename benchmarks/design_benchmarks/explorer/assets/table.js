// The selection as a table, a page at a time, and as a CSV file.

function tableView() {
  const PAGE = 15;
  const columns = byRole("output", "feature", "input", "note");
  let [sorting, sign, first, sorted] = [null, 1, 0, []];

  function sort() {
    const key = (row) => sorting.values[row] ?? sign * Infinity;
    sorted = sorting ? state.selection.toSorted((a, b) => sign * (key(a) - key(b)) || 0) : state.selection;
    first = 0;
    draw();
  }

  function heading(column) {
    const onclick = () => {
      [sorting, sign] = [column, sorting === column ? -sign : 1];
      sort();
    };
    const arrow = sorting === column ? (sign > 0 ? " ▲" : " ▼") : "";
    return html("th", { class: column.levels ? "" : "number" }, html("button", { type: "button", title: column.name, onclick }, column.title + arrow));
  }

  function line(row) {
    const [leaf, design] = [leaves[data.leaf[row]], realDesign(row)];
    return html(
      "tr",
      {
        style: `--colour: ${leaf.colour}`,
        tabindex: 0,
        onclick: () => reveal(design),
        onkeydown: (event) => event.key === "Enter" && reveal(design),
        onpointerenter: () => pass(design),
        onpointerleave: () => pass(null),
      },
      html("td", {}, leaf.name + (state.front[row] ? " ◉" : "")),
      ...columns.map((column) => html("td", { class: column.levels ? "" : "number" }, shown(column, cellOf(column, row)))),
    );
  }

  function reveal(design) {
    pick(design);
    find(".design").scrollIntoView({ block: "nearest" });
  }

  function mark() {
    [...find("tbody").children].forEach((tr, place) => tr.classList.toggle("picked", sorted[first + place] === state.picked.row));
  }

  function draw() {
    const page = sorted.slice(first, first + PAGE);
    find("thead").replaceChildren(html("tr", {}, html("th", {}, "cluster"), ...columns.map(heading)));
    find("tbody").replaceChildren(...page.map(line));
    find(".list .hint").textContent = page.length
      ? `${counted(first + 1)} to ${counted(first + page.length)} of ${counted(sorted.length)}`
      : "No design passes the filters";
    find(".back").disabled = !first;
    find(".next").disabled = first + PAGE >= sorted.length;
    mark();
  }

  for (const [button, step] of [[".back", -PAGE], [".next", PAGE]]) {
    find(button).addEventListener("click", () => {
      first += step;
      draw();
    });
  }
  find(".download").addEventListener("click", () => {
    // The byte order mark tells Excel that the file is UTF-8.
    const file = new Blob(["\ufeff", csvOf(sorted)], { type: "text/csv" });
    const link = html("a", { href: URL.createObjectURL(file), download: `${data.title}-selection.csv` });
    link.click();
    URL.revokeObjectURL(link.href);
  });
  on("selection", sort);
  on("picked", mark);
}

/** Text that a spreadsheet would run as a formula gets an apostrophe first, as in the package's own files. */
function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const guarded = /^'*(?:\s*[-+=@]|[\t\r])/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function csvOf(selection) {
  const prefixes = { input: "in:", output: "out:", feature: "out:", note: "" };
  const header = (column) => prefixes[column.role] + column.name + (column.direction ? ` (${column.direction})` : "");
  const lines = [
    [...data.columns.map(header), "cluster", "pareto_front"],
    ...selection.map((row) => [...data.columns.map((column) => cellOf(column, row)), leaves[data.leaf[row]].name, state.front[row]]),
  ];
  return lines.map((cells) => cells.map(csvCell).join(",") + "\r\n").join("");
}
