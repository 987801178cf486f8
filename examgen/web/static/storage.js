// A browser may refuse storage. The pages then work without memory.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`examgen ${key}`));
  } catch {
    return null;
  }
}

export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(`examgen ${key}`);
    else localStorage.setItem(`examgen ${key}`, JSON.stringify(value));
  } catch {}
}
