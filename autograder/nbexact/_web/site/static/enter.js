// Signs in with the secret in the address's fragment, which it first takes out of the browser's history.

import { $, act, post } from "./page.js";

let token = "";

function enter() {
  token = location.hash.slice(1) || token;
  history.replaceState(null, "", location.pathname);
  act($("#retry"), async () => {
    try {
      location.replace((await post(location.pathname, { token }, { headers: { "Nbexact-Proof": "-" } })).next);
    } catch (error) {
      const isRefused = ["signed_out", "garbled"].includes(error.cause);
      $("#entering").hidden = true;
      $("#refused").hidden = !isRefused;
      $("#retry").hidden = isRefused;
      if (!isRefused) throw error;
    }
  });
}

enter();
$("#retry").addEventListener("click", enter);
// Another link, pasted over this one, loads no new page.
addEventListener("hashchange", enter);
