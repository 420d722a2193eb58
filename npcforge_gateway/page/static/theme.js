// Light or dark. This is a plain script and not a module, so that it runs before the first paint.
{
  const KEY = "npcforge.theme.v1";
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (prefersDark.matches ? "dark" : "light");

  /** @type {string | null} */
  let chosen = null;

  const apply = () => {
    const theme = chosen === "dark" || chosen === "light" ? chosen : systemTheme();
    document.documentElement.dataset.theme = theme;
    document.getElementById("theme")?.setAttribute("aria-pressed", String(theme === "dark"));
  };

  const restore = () => {
    try {
      chosen = localStorage.getItem(KEY);
    } catch {
      // With storage blocked, a choice lasts as long as the page.
    }
    apply();
  };

  const toggle = () => {
    const next = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    // Choosing what the system has is the way back to following it.
    chosen = next === systemTheme() ? null : next;
    apply();
    try {
      if (chosen) localStorage.setItem(KEY, chosen);
      else localStorage.removeItem(KEY);
    } catch {
      // As above.
    }
  };

  restore();
  prefersDark.addEventListener("change", apply);
  addEventListener("storage", restore);
  addEventListener("pageshow", restore);
  addEventListener("DOMContentLoaded", () => {
    apply();
    document.getElementById("theme")?.addEventListener("click", toggle);
  });
}
