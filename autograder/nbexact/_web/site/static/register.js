// Registers the site with the LMS whose page this is in, by the secret in the address's fragment.

const query = new URLSearchParams(location.search);
const body = JSON.stringify({
  secret: location.hash.slice(1),
  configuration: query.get("openid_configuration") ?? "",
  token: query.get("registration_token") ?? "",
});
history.replaceState(null, "", location.pathname);
document.querySelector("#close").onclick = () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");

const progress = document.querySelector("#progress");
const reply = await fetch(location.pathname, { method: "POST", headers: { "Nbexact-Proof": "-" }, body })
  .then((response) => response.json())
  .catch(() => ({ message: progress.dataset.unreached }));
if (reply.registered) {
  progress.hidden = true;
  document.querySelector("#done").hidden = false;
} else {
  progress.className = "notice none";
  progress.textContent = reply.message;
}
