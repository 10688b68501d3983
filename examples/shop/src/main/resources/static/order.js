// Follows an order until it has ended. A reload would take the keyboard's focus, so only the parts that changed are replaced.
async function follow() {
  try {
    const response = await fetch(location.pathname, { cache: 'no-store', signal: AbortSignal.timeout(10000) });
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    for (const fresh of page.querySelectorAll('[data-live]')) {
      const shown = document.getElementById(fresh.id);
      if (shown.innerHTML !== fresh.innerHTML) shown.replaceChildren(...fresh.childNodes);
    }
    if (response.ok && !page.querySelector('script')) return;
  } catch {
    // The shop may be restarting. The checkout goes on all the same.
  }
  setTimeout(follow, 500);
}

setTimeout(follow, 500);
