"""Making a call, and reading its answer within bounds."""

import json
import ssl
import zlib
from contextlib import closing
from urllib.parse import quote, unquote_plus, urlencode

import httpx

from npcforge_core import NpcForgeError
from npcforge_http._apis import URL_MEND, Api, fits_a_header, is_a_base_url
from npcforge_http._calls import Call, as_text
from npcforge_http._connection import Connection
from npcforge_http._secrets import Secrets

_MOST_REDIRECTS = 5
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "npcforge-http"}
_GZIP_OR_DEFLATE = 32 + zlib.MAX_WBITS


def exchange(call: Call) -> str:
    """Return the answer's JSON text, or nothing if it has none."""
    try:
        return _Exchange(call).run()
    except NpcForgeError:
        raise
    except Exception as error:  # noqa: BLE001 (a library's own words may quote the URL or a header)
        raise call.api.error(_in_words(error)) from None


class _Exchange:
    def __init__(self, call: Call) -> None:
        self._call, self._api = call, (api := call.api)
        self._secrets = Secrets(api.name)
        filled_in = self._secrets.filled_in
        headers = {name: filled_in(value).strip() for name, value in api.headers.items()}
        if not all(map(fits_a_header, headers.values())):
            raise api.error("has a header whose environment variable is not ASCII.")
        if not is_a_base_url(base := filled_in(api.url)):
            raise api.error(f"has no usable URL once its environment variables are read. {URL_MEND}")
        self._headers = httpx.Headers(_HEADERS | ({} if call.body is None else {"Content-Type": "application/json"}))
        self._headers.update(headers)
        self._query = {key: filled_in(as_text(value)) for key, value in api.query.items()}
        self._url = httpx.URL(f"{base.rstrip('/')}{call.path}?{call.query}" if call.path else f"{base}?{call.query}")
        self._connection = Connection(self._url, api.timeout)

    def run(self) -> str:
        return self._connection.within_deadline(self._follow)

    def _follow(self) -> str:
        method, url, body = self._call.method, self._url, self._call.body
        for _ in range(_MOST_REDIRECTS + 1):
            request = httpx.Request(method, self._with_fixed_query(url), headers=self._headers, content=body)
            with closing(self._connection.send(request)) as response:
                status = response.status_code
                if response.is_success:
                    return self._output(response)
                # After these two, nobody can tell whether a POST has been carried out or should be sent again.
                if not response.has_redirect_location or (method == "POST" and status in (301, 302)):
                    raise self._api.error(f"answered with status {status}.")
            url = url.join(response.headers["Location"])
            if (url.scheme, url.host, url.port) != (self._url.scheme, self._url.host, self._url.port):
                raise self._api.error(f"answered with status {status}, a redirect elsewhere, which is not followed.")
            if status == httpx.codes.SEE_OTHER:
                method, body = "GET", None
        raise self._api.error(f"answered with status {status}, and redirects too many times.")

    def _with_fixed_query(self, url: httpx.URL) -> httpx.URL:
        pairs = [pair for pair in url.query.decode().split("&") if unquote_plus(pair.split("=")[0]) not in self._query]
        query = "&".join(filter(None, [*pairs, urlencode(self._query, quote_via=quote)]))
        return url.copy_with(query=query.encode() or None)

    def _output(self, response: httpx.Response) -> str:
        content = _content(response, self._api)
        try:
            text = content.decode("utf-8-sig").strip()
            json.loads(text or "null")
        except (ValueError, RecursionError):
            if self._call.method != "GET":  # the change has been made, so a plain "OK" must not pass for a failure
                return ""
            raise self._api.error(f"answered with status {response.status_code}, but not with JSON.") from None
        return self._secrets.hidden_in(text)


def _content(response: httpx.Response, api: Api) -> bytearray:
    """httpx would unpack a whole chunk at once, however large it turned out to be."""
    too_large = api.error(f'answered with status {response.status_code}, but with more than its "max_bytes".')
    content = bytearray()
    for chunk in response.iter_raw():
        content += chunk
        if len(content) > api.max_bytes:
            raise too_large
    if content and response.headers.get("Content-Encoding", "").lower() not in ("", "identity"):
        unpacker = zlib.decompressobj(_GZIP_OR_DEFLATE)
        content = bytearray(unpacker.decompress(content, int(api.max_bytes) + 1))
        if len(content) > api.max_bytes:
            raise too_large
        if not unpacker.eof:
            raise zlib.error
    return content


def _in_words(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return "has a certificate that is not trusted. SSL_CERT_FILE can name your own authority."
    match error:
        case TimeoutError() | httpx.TimeoutException():
            return "timed out."
        case httpx.ProxyError():
            return "could not be reached through the proxy."
        case httpx.ConnectError():
            return "could not be reached."
        case httpx.NetworkError() | httpx.RemoteProtocolError() | zlib.error():
            return "sent a broken answer."
    return f"could not be called ({type(error).__name__})."
