// A formula that cannot be broken, such as a wide matrix, is made smaller until a narrow screen holds it.

// Below this share of its size it would be hard to read, so it scrolls instead.
const SMALLEST = 0.65;

function room(formula) {
  let box = formula.parentElement;
  while (getComputedStyle(box).display === "inline") box = box.parentElement;
  const style = getComputedStyle(box);
  return box.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
}

function fit(within) {
  const formulas = [...within.querySelectorAll(":is(.prose, .data) math:not(table math)")];
  for (const formula of formulas) formula.style.zoom = "";
  const width = (formula) => Math.max(formula.scrollWidth, formula.getBoundingClientRect().width);
  // All are measured before any is changed, so that the page is laid out once.
  const shares = formulas.map((formula) => (room(formula) + 1) / width(formula));
  formulas.forEach((formula, place) => {
    if (shares[place] < 1) formula.style.zoom = Math.max(SMALLEST, shares[place] * 0.97);
  });
}

export function keepFormulasInView(main) {
  const hasMaths = (node) => node.matches?.("math, :has(math)");
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) if ([...addedNodes].some(hasMaths)) fit(target);
  }).observe(main, { childList: true, subtree: true });
  addEventListener("resize", () => fit(main));
  document.fonts.addEventListener("loadingdone", () => fit(main));
  fit(main);
}
