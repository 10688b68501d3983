package dev.semel.servlet.internal.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.servlet.internal.container.FilterLog;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, which the filter has read and the handler must still be able to read.
 *
 * <p>An earlier filter that asks for a parameter makes the container consume a form. The body is then rebuilt from what
 * the container parsed, and has the same fingerprint as the original.
 */
public final class RequestBody {
    /** A form is held as it came, parsed, and decoded. */
    private static final int FORM_COPIES = 3;

    /** The approximate memory for one parsed and decoded field, however short it is. */
    private static final int BYTES_PER_FIELD = 400;

    private final Body body;
    private final @Nullable FormFields fields;
    private final boolean parsedByContainer;
    private final @Nullable MultipartParts parts;
    private final Sink sink;

    private RequestBody(
            Sink sink, @Nullable FormFields fields, boolean parsedByContainer, @Nullable MultipartParts parts) {
        this.body = sink.bytes.build();
        this.fields = fields;
        this.parsedByContainer = parsedByContainer;
        this.parts = parts;
        this.sink = sink;
    }

    public static RequestBody read(HttpServletRequest request, Admission admission, MemoryBudget.Share share)
            throws IOException, ServletException {
        admission.checkSize(request.getContentLengthLong());
        Sink sink = new Sink(admission, share, 0);
        String type = Objects.requireNonNullElse(request.getContentType(), "").toLowerCase(Locale.ROOT);
        if (type.startsWith("multipart/form-data")) {
            return multipart(request, sink);
        }
        ServletInputStream input = request.getInputStream();
        boolean hadBody = request.getContentLengthLong() > 0
                || (request.getHeader("Transfer-Encoding") != null && input.isFinished());
        input.transferTo(sink);
        boolean form = type.startsWith("application/x-www-form-urlencoded");
        FormFields parsed = form && sink.bytes.size() == 0 ? FormFields.parsedBy(request) : null;
        if (parsed != null) {
            sink.write(parsed.encode());
        }
        if (hadBody && sink.bytes.size() == 0) {
            throw new ServletException("An earlier filter has consumed the request's body, so a retry could not be told"
                    + " from another request. Put the IdempotencyFilter before it");
        }
        if (!form) {
            return new RequestBody(sink, null, false, null);
        }
        long formBytes = sink.bytes.size() * FORM_COPIES;
        reserve(share, formBytes);
        FormFields fields = parsed != null ? parsed : FormFields.parse(sink.bytes.build());
        reserve(share, formBytes + (long) fields.fields().size() * BYTES_PER_FIELD);
        return new RequestBody(sink, fields, parsed != null, null);
    }

    private static void reserve(MemoryBudget.Share share, long bytes) {
        if (!share.growTo(bytes)) {
            throw ProblemException.overloaded();
        }
    }

    /** Lets the container parse the parts if it can, so that its limits and its spooling to disk still apply. */
    private static RequestBody multipart(HttpServletRequest request, Sink sink) throws IOException {
        MultipartParts parts;
        try {
            parts = MultipartParts.of(request);
        } catch (IOException | ServletException | RuntimeException unparsed) {
            return unparsedMultipart(request, sink, unparsed);
        }
        parts.writeTo(sink, Set.of());
        return new RequestBody(sink, null, true, parts);
    }

    /** Reads a body that the container did not parse. It is complete only if the servlet accepts no parts. */
    private static RequestBody unparsedMultipart(HttpServletRequest request, Sink sink, Exception why) {
        long declared = request.getContentLengthLong();
        try {
            request.getInputStream().transferTo(sink);
            String start = new String(sink.bytes.build().open().readNBytes(8), ISO_8859_1);
            if (declared < 0 ? start.strip().startsWith("--") : sink.bytes.size() >= declared) {
                return new RequestBody(sink, null, false, null);
            }
        } catch (IOException e) {
            why.addSuppressed(e);
        }
        FilterLog.LOG.debug("The container could not parse a multipart body", why);
        throw Problem.REQUEST_INVALID.refusal(
                "The multipart body is malformed, or over one of the server's limits for uploads. Nothing ran.");
    }

    public Body content() {
        return body;
    }

    /** Returns the fields of a form that the container knows nothing of, since the filter read it first. */
    public Optional<FormFields> unparsedFields() {
        return parsedByContainer ? Optional.empty() : Optional.ofNullable(fields);
    }

    public Optional<MultipartParts> parts() {
        return Optional.ofNullable(parts);
    }

    /** Returns the body, with the fields of a URL-encoded form sorted. */
    public Body sorted() {
        return fields == null ? body : Body.of(fields.sorted().encode());
    }

    /** Does the same without the form fields that have these names. */
    public Body without(Set<String> ignored) throws IOException {
        if (fields != null) {
            return Body.of(fields.without(ignored).sorted().encode());
        }
        if (parts == null) {
            return body;
        }
        Sink copy = new Sink(sink.admission, sink.share, body.size());
        parts.writeTo(copy, ignored);
        return copy.bytes.build();
    }

    /** Collects a body within its limit and the budget. */
    private static final class Sink extends OutputStream {
        private final Body.Builder bytes = new Body.Builder();
        private final Admission admission;
        private final MemoryBudget.Share share;
        private final long heldBefore;

        Sink(Admission admission, MemoryBudget.Share share, long heldBefore) {
            this.admission = admission;
            this.share = share;
            this.heldBefore = heldBefore;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] piece, int offset, int length) {
            admission.checkSize(bytes.size() + length);
            reserve(share, heldBefore + bytes.size() + length);
            bytes.append(piece, offset, length);
        }
    }
}
