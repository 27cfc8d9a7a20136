// This service worker keeps a copy of the site, and uses it only when the network fails. So a reload works offline, and is never stale online.

const service = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = service.registration;
// Other sites, and other copies of this one, may share the origin and so its caches.
const prefix = `kafkasim ${scope} `;
const cacheName = prefix + BUILD.version;

/**
 * Some hosts redirect index.html to its directory, and a browser will not navigate to a cached redirect.
 * @param {string} name
 */
function keyOf(name) {
  const url = new URL(name, scope);
  return url.origin + url.pathname.replace(/\/index\.html$/, "/");
}
const keys = BUILD.files.map(keyOf);

service.addEventListener("install", (event) => {
  const requests = keys.map((key) => new Request(key, { cache: "no-cache" }));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(requests).then(() => service.skipWaiting())));
});

service.addEventListener("activate", (event) => {
  const isOld = (/** @type {string} */ name) => name.startsWith(prefix) && name !== cacheName;
  event.waitUntil(caches.keys().then((names) => Promise.all(names.filter(isOld).map((name) => caches.delete(name)))));
});

service.addEventListener("fetch", (event) => {
  const key = keyOf(event.request.url);
  if (keys.includes(key)) {
    event.respondWith(fetch(event.request).catch(async () => (await caches.match(key, { cacheName })) ?? Response.error()));
  }
});
