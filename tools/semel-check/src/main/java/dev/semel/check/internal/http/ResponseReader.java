package dev.semel.check.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads one HTTP/1.x response, within limits. */
public final class ResponseReader {
    static final int MAX_BODY_BYTES = 4 << 20;

    private static final int MAX_HEAD_BYTES = 64 << 10;
    private static final Pattern STATUS_LINE = Pattern.compile("(?s)HTTP/1\\.\\d ([1-9]\\d\\d)(?: .*)?");
    private static final Pattern CHUNK_SIZE = Pattern.compile("(?s)(\\p{XDigit}{1,15})\\s*(?:;.*)?");

    private final InputStream in;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private int headBytesLeft = MAX_HEAD_BYTES;

    private ResponseReader(InputStream in) {
        this.in = new BufferedInputStream(in);
    }

    /** Reads the final response to a request with this method. */
    public static Response read(InputStream in, String method) throws IOException {
        return new ResponseReader(in).response(method);
    }

    private Response response(String method) throws IOException {
        int status;
        List<Header> headers;
        do {
            status = Integer.parseInt(firstGroup(STATUS_LINE, "the answer is not HTTP/1.1"));
            headers = headers();
        } while (status < 200);
        if (!method.equals("HEAD") && status != 204 && status != 304) {
            readBody(headers);
            decompress(headers);
        }
        return new Response(status, headers, text(body.toByteArray()));
    }

    /** Bytes that are not UTF-8 are read as Latin-1, so that different bodies stay different. */
    private static String text(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : new String(bytes, ISO_8859_1);
    }

    private List<Header> headers() throws IOException {
        List<Header> headers = new ArrayList<>();
        for (String line = line(); !line.isEmpty(); line = line()) {
            int colon = line.indexOf(':');
            if (colon > 0) {
                headers.add(new Header(
                        line.substring(0, colon), line.substring(colon + 1).strip()));
            }
        }
        return headers;
    }

    private void readBody(List<Header> headers) throws IOException {
        Optional<String> length = Header.find(headers, "Content-Length");
        if (Header.find(headers, "Transfer-Encoding")
                .orElse("")
                .toLowerCase(Locale.ROOT)
                .endsWith("chunked")) {
            for (long size = chunkSize(); size > 0; size = chunkSize()) {
                readExactly(size);
                line();
            }
        } else if (length.isEmpty()) {
            readToTheEnd(in);
        } else if (length.get().matches("\\d{1,18}")) {
            readExactly(Long.parseLong(length.get()));
        } else {
            throw new ProtocolException("the answer's Content-Length is not a number");
        }
    }

    /** No request asks for gzip, but a server may use it anyway. */
    private void decompress(List<Header> headers) throws IOException {
        if (body.size() > 0
                && Header.find(headers, "Content-Encoding").orElse("").equalsIgnoreCase("gzip")) {
            try (InputStream plain = new GZIPInputStream(new ByteArrayInputStream(body.toByteArray()))) {
                body.reset();
                readToTheEnd(plain);
            }
        }
    }

    private void readToTheEnd(InputStream source) throws IOException {
        body.writeBytes(source.readNBytes(MAX_BODY_BYTES + 1));
        requireRoomFor(0);
    }

    private long chunkSize() throws IOException {
        headBytesLeft = MAX_HEAD_BYTES;
        return Long.parseLong(firstGroup(CHUNK_SIZE, "a chunk of the answer has no size"), 16);
    }

    private void readExactly(long length) throws IOException {
        requireRoomFor(length);
        byte[] bytes = in.readNBytes((int) length);
        if (bytes.length < length) {
            throw new EOFException("the connection was closed part of the way through the answer");
        }
        body.writeBytes(bytes);
    }

    private void requireRoomFor(long more) throws ProtocolException {
        if (body.size() + more > MAX_BODY_BYTES) {
            throw new ProtocolException("the answer's body is over the limit of " + (MAX_BODY_BYTES >> 20) + " MiB");
        }
    }

    private String firstGroup(Pattern ofNextLine, String error) throws IOException {
        Matcher line = ofNextLine.matcher(line());
        if (!line.matches()) {
            throw new ProtocolException(error);
        }
        return line.group(1);
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        while (headBytesLeft-- > 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("the connection was closed");
            }
            if (next == '\n') {
                return line.toString().stripTrailing();
            }
            line.append((char) next);
        }
        throw new ProtocolException("the answer's head is over the limit of " + (MAX_HEAD_BYTES >> 10) + " KiB");
    }
}
