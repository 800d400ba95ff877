{
  const form = document.querySelector(".filters");
  const claims = [...document.querySelectorAll(".claim")];
  const tidy = (text) => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
  const searched = new Map(
    claims.map((claim) => {
      const texts = [claim.parentNode.querySelector("h4"), ...claim.querySelectorAll("h5 > *, .note")];
      return [claim, tidy([claim.dataset.whole, ...texts.map((each) => each.textContent)].join(" "))];
    }),
  );

  const filter = () => {
    // "lemma 1" is one term, and does not find Lemma 10. A word finds all that start with it.
    const terms = tidy(form.words.value).match(/ (\S+ )?\d+(?= )| \S+/g) ?? [];
    const found = (text) => terms.every((term) => text.includes(/\d$/.test(term) ? `${term} ` : term));
    for (const claim of claims) {
      const chosen = (name) => !form[name].value || claim.dataset[name] === form[name].value;
      claim.hidden = !(chosen("verdict") && chosen("source") && found(searched.get(claim)));
    }
    for (const group of document.querySelectorAll(".group")) {
      group.hidden = !group.querySelector(".claim:not([hidden])");
    }
    form.querySelector("output").value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length}`;
  };

  // A link to a claim lifts any filter that hides it, and opens its evidence and that of its equations.
  const reveal = (hash) => {
    const target = claims.find((claim) => claim.id === decodeURIComponent(hash.slice(1)));
    if (!target) return;
    const opened = claims.filter((claim) => claim === target || claim.dataset.whole === target.id);
    if (opened.some((claim) => claim.hidden)) {
      form.reset();
      filter();
    }
    for (const claim of opened) claim.querySelector("details")?.setAttribute("open", "");
    target.scrollIntoView();
  };

  form.hidden = false;
  form.addEventListener("input", () => {
    filter();
    if (form.parentNode.getBoundingClientRect().top < 0) form.parentNode.scrollIntoView();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.getAttribute("href") === location.hash) reveal(location.hash);
  });
  filter();
  reveal(location.hash);

  for (const graph of document.querySelectorAll(".graph")) {
    const trace = (event) => {
      const id = event.target.closest("a")?.dataset.claim;
      for (const edge of graph.querySelectorAll("[data-from]")) {
        edge.classList.toggle("traced", edge.dataset.from === id || edge.dataset.to === id);
      }
    };
    graph.addEventListener("pointerover", trace);
    graph.addEventListener("focusin", trace);
    // On a narrow screen, start with the theorem in view.
    const [frame, top] = [graph.parentNode, graph.querySelector("a")];
    frame.scrollLeft = top.getBoundingClientRect().left - frame.getBoundingClientRect().left - frame.clientWidth / 3;
  }
}
