for (const formula of document.querySelectorAll("div.math")) {
  katex.render(formula.textContent, formula, { displayMode: true });
}
