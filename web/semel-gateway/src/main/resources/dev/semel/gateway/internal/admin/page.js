// What every part of the console needs: elements, users' text, and the API.

const TIMEOUT_MS = 20_000;

export const element = id => document.getElementById(id);

export const formatNumber = value => value.toLocaleString('en');

/** Shows the text, or hides the element if it is empty. Unchanged text is not set again, so a selection stays. */
export function showText(place, text) {
  if (place.textContent !== text) place.textContent = text;
  place.hidden = !text;
}

/** Escapes invisible and text-direction characters, so that one key cannot look like another. */
export const escapeInvisible = text =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, character => `\\u{${character.codePointAt(0).toString(16)}}`);

/** Reads a path of the API, or posts to it. A failure has the HTTP status, or 0 if no answer came. */
export async function api(path, form) {
  const token = sessionStorage.getItem('token');
  const headers = { ...(token && { Authorization: `Bearer ${token}` }), 'Content-Type': 'application/json' };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, {
      method: form ? 'POST' : 'GET',
      body: JSON.stringify(form),
      headers,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    answer = await response.json();
  } catch {
    throw Object.assign(new Error('The gateway does not answer.'), { status: 0 });
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
