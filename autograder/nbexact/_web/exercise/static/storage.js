// JSON values in the browser's storage. A browser may refuse it, as in an LMS's frame, and nothing then fails.

export function shelf(open, ...prefix) {
  const name = (key) => ["nbexact", ...prefix, ...key].join(" ");

  function tried(action, otherwise) {
    try {
      return action(open());
    } catch {
      return otherwise;
    }
  }

  return {
    get: (...key) => tried((storage) => JSON.parse(storage.getItem(name(key))), null),
    // It returns whether the value is stored.
    set: (value, ...key) => tried((storage) => storage.setItem(name(key), JSON.stringify(value)) ?? true, false),
    remove: (...key) => tried((storage) => storage.removeItem(name(key))),
    values() {
      const own = (storage) => Object.entries(storage).filter(([key]) => key.startsWith(name([""])));
      return tried((storage) => own(storage).map(([, text]) => JSON.parse(text)), []);
    },
  };
}
