// Signs in with the secret in the address's fragment, which it first takes out of the browser's history.

const body = JSON.stringify({ token: location.hash.slice(1) });
history.replaceState(null, "", location.pathname);
const reply = await (await fetch(location.pathname, { method: "POST", headers: { "Nbexact-Proof": "-" }, body })).json();
if (reply.next) location.replace(reply.next);
else document.querySelector("#trouble").textContent = reply.message;
