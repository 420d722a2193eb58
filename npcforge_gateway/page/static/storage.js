// The browser's storage, which may be blocked, full or damaged. A key names its format's version, so that pages of
// two versions never read or overwrite each other's data.

/**
 * @param {"sessionStorage" | "localStorage"} area
 * @param {string} key
 * @returns {any} null if nothing can be read.
 */
export function load(area, key) {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {"sessionStorage" | "localStorage"} area
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} Whether it was kept.
 */
export function save(area, key, value) {
  try {
    window[area].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
