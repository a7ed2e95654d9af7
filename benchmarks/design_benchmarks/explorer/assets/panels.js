// The bar at the top, the tree of clusters, the picked design and the exemplars.

function barView() {
  const note = (text) => html("p", { class: "note" }, text);
  find(".front-only").addEventListener("change", (event) => {
    state.frontOnly = event.target.checked;
    select();
  });
  find(".clear").addEventListener("click", () => {
    Object.assign(state, { brushes: new Map(), cluster: null, frontOnly: false });
    select();
  });

  function sampleNotice() {
    const drawn = data.front.filter(Boolean).length;
    const front = drawn < data.frontSize ? `${counted(drawn)} of the ${counted(data.frontSize)} on the` : "the whole";
    return (
      `This page draws ${counted(rows.length)} of ${counted(data.total)} designs: ` +
      `${data.frontSize ? `${front} Pareto front, and ` : ""}a random sample. Clusters and sentences cover all of them; ` +
      `filters and the download${directionsChanged() ? ", and the front for your new directions," : ""} cover those drawn.`
    );
  }

  on("selection", () => {
    const undirected = outputs.filter((column) => !column.direction).map((column) => column.title);
    const front = undirected.length < outputs.length ? "the Pareto front leaves that out" : "there is no Pareto front yet";
    const best = state.selection.filter((row) => state.front[row]).length;
    find(".notices").replaceChildren(
      ...(sampled ? [note(sampleNotice())] : []),
      ...(undirected.length ? [note(`No direction is set for ${undirected.join(", ")}, so ${front}. Choose one below each axis.`)] : []),
    );
    find(".count").replaceChildren(
      html("b", {}, counted(state.selection.length)),
      ` of ${counted(rows.length)} designs selected`,
      state.front.includes(1) ? `, ${counted(best)} on the Pareto front` : "",
      ...data.notes.map((text) => html("small", {}, text)),
    );
    Object.assign(find(".front-only"), { checked: state.frontOnly, disabled: !state.front.includes(1) });
    find(".clear").disabled = !state.brushes.size && !state.cluster && !state.frontOnly;
    find(".download").disabled = !state.selection.length;
  });
}

function treeView() {
  // A long tree shows only the chosen family's clusters, so that every family stays in sight.
  const folded = families.length + leaves.length > 12;
  if (folded) find(".families .hint").textContent = "by performance; open one for its clusters";

  function node(cluster) {
    const meter = html("i");
    const choose = () => {
      state.cluster = state.cluster === cluster ? null : cluster;
      select();
      if (state.cluster) pick(exemplarDesign(cluster, cluster.exemplars[0]));
    };
    const button = html(
      "button",
      { type: "button", class: cluster.family ? "node leaf" : "node", style: `--colour: ${cluster.colour}`, title: cluster.sentence, "data-cluster": cluster.name, onclick: choose },
      html("span", { class: "badge" }, cluster.name),
      html("span", { class: "headline" }, cluster.headline),
      html("span", { class: "size" }, counted(cluster.size)),
      html("span", { class: "meter", title: "The share that is selected" }, meter),
    );
    const drawn = rows.filter((row) => inCluster(row, cluster)).length;
    on("selection", () => {
      const selected = state.selection.filter((row) => inCluster(row, cluster)).length;
      meter.style.width = `${(100 * selected) / drawn}%`;
      button.classList.toggle("empty", !selected && !state.cluster);
      button.hidden = folded && cluster.family && ![cluster.family, ...cluster.family.children].includes(state.cluster);
      button.setAttribute("aria-pressed", state.cluster === cluster);
    });
    return button;
  }
  const branch = (family) => [family, ...(family.children.length > 1 ? family.children : [])];
  find(".tree").append(...families.map((family) => html("div", { class: "family" }, ...branch(family).map(node))));
}

/** A design's figures as the items of a definition list, with a rule between roles. */
function figures(design, ...roles) {
  const items = (role) =>
    byRole(role).flatMap((column) => {
      const text = shown(column, design.cells[data.columns.indexOf(column)]);
      return text ? [html("dt", { title: column.name }, column.title), html("dd", { class: role === "output" ? role : "", title: text }, text)] : [];
    });
  return roles.map(items).filter((group) => group.length).flatMap((group, place) => (place ? [html("hr"), ...group] : group));
}

function designView() {
  const [canvas, site] = [find(".design .solid"), find(".design .site")].map(turnable);
  site.hidden = find(".legend").hidden = !data.maps.length;
  if (!site.hidden) faceWindows(data.shapes[0]);
  site.closest(".explorer").classList.toggle("mapped", !site.hidden);
  find(".legend .ramp").style.background = `linear-gradient(90deg, ${Array.from({ length: 21 }, (_, step) => autonomyColour(5 * step))})`;
  on("picked selection", () => {
    const design = state.picked;
    const remarks = [state.front[design.row] && "on the Pareto front", data.feasible[design.row] === 0 && "breaks a constraint", design.shape && "drag to turn"];
    find(".design h3").textContent = design.title;
    find(".design .hint").textContent = remarks.filter(Boolean).join(" · ");
  });
  on("picked", () => {
    find(".design dl").replaceChildren(...figures(state.picked, "output", "feature", "input", "note"));
    Object.assign(canvas, { shape: state.picked.shape, hidden: !state.picked.shape });
    site.shape = state.picked.shape;
    [canvas, site].forEach(drawSolid);
  });
}

function exemplarDesign(cluster, exemplar) {
  const title = `${exemplar.kind === "centroid" ? "The centroid" : "An archetype"} of ${cluster.name}`;
  return exemplar.cells ? { cells: exemplar.cells, shape: exemplar.shape, title } : { ...realDesign(exemplar.nearest), title: `Nearest to ${title[0].toLowerCase()}${title.slice(1)}` };
}

function exemplarsView() {
  let showing;

  function card(cluster, design, kind, verdict, faults = [], story = "") {
    const canvas = design.shape && turnable(Object.assign(html("canvas", { class: "solid" }), { shape: design.shape }));
    return html(
      "div",
      {
        class: faults.length ? "exemplar invalid" : "exemplar",
        style: `--colour: ${cluster.colour}`,
        tabindex: 0,
        onclick: () => pick(design),
        onkeydown: (event) => event.key === "Enter" && pick(design),
        onpointerenter: () => pass(design),
        onpointerleave: () => pass(null),
      },
      html("header", {}, html("span", { class: "kind" }, kind), html("span", { class: "row" in design ? "verdict real" : "verdict" }, verdict)),
      canvas || "",
      html("p", { class: "story" }, story),
      html("dl", {}, ...figures(design, "output", ...(canvas ? [] : ["input"]))),
      ...faults.map((fault) => html("p", { class: "fault" }, fault)),
    );
  }

  function cards(cluster, exemplar, kind, story) {
    const design = exemplarDesign(cluster, exemplar);
    if (!exemplar.cells) return [card(cluster, design, kind, "nearest real design", [], story)];
    if (!exemplar.faults.length) return [card(cluster, design, kind, "✓ within its cluster", [], story)];
    return [
      card(cluster, design, kind, "✗ outside its cluster", exemplar.faults, story),
      card(cluster, realDesign(exemplar.nearest), "nearest real design", "in its place"),
    ];
  }

  on("selection", () => {
    const cluster = state.cluster;
    if (cluster === showing) return;
    showing = cluster;
    const rebuilt = families[0].exemplars[0].cells;
    find(".exemplars h3").textContent = cluster ? `Exemplars of ${cluster.name}` : "The centre of each family";
    find(".exemplars .hint").textContent = cluster
      ? `Its centre and its extremes${rebuilt ? ", rebuilt and evaluated" : ""}`
      : "Choose a family to see its extremes as well";
    find(".sentence").textContent = cluster?.sentence ?? "";
    find(".gallery").replaceChildren(
      ...(cluster
        ? cluster.exemplars.flatMap((exemplar) => cards(cluster, exemplar, exemplar.kind))
        : families.flatMap((family) => cards(family, family.exemplars[0], `centroid of ${family.name}`, family.sentence))),
    );
    find(".gallery").querySelectorAll(".solid").forEach(drawSolid);
  });
}
