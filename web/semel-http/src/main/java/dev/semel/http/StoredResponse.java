package dev.semel.http;

import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import dev.semel.http.internal.admission.RecordReference;
import dev.semel.http.internal.message.Headers;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of an HTTP record: the response that retries get. Immutable.
 *
 * <p>To settle a request that is in doubt, build the response that it should have had and resolve the record with
 * {@link #operation}.
 */
public final class StoredResponse {
    /** The name of the operation that all HTTP records belong to. */
    public static final String OPERATION = "http";

    /** The maximum size of a stored response's headers. */
    static final int MAX_HEADER_BYTES = 127 * 1024;

    private static final int MAX_LOCATION_LENGTH = 8 * 1024;

    private final int status;
    private final boolean replayable;
    private final List<Map.Entry<String, String>> headers;
    private final byte[] encoded;
    private final int bodyOffset;

    /** Takes the body as the end of the encoded form, so that a large body is in memory only once. */
    StoredResponse(
            int status, boolean replayable, List<Map.Entry<String, String>> headers, byte[] encoded, int bodyOffset) {
        this.status = status;
        this.replayable = replayable;
        this.headers = headers;
        this.encoded = encoded;
        this.bodyOffset = bodyOffset;
    }

    /**
     * Returns a response to replay. {@code Set-Cookie}, {@code Date}, {@code Content-Length}, {@code
     * Idempotent-Replayed} and hop-by-hop headers are left out, and so is a {@code ;jsessionid=} in a header's address.
     *
     * @throws IllegalArgumentException if the status is not {@linkplain #isFinalStatus final}, a header could not be
     *     sent, or the headers take more than 127 KiB
     */
    public static StoredResponse of(int status, List<Map.Entry<String, String>> headers, byte[] body) {
        return of(status, headers, List.of(ByteBuffer.wrap(body)));
    }

    /** Does the same as {@link #of(int, List, byte[])} for a body in pieces, whose positions do not change. */
    public static StoredResponse of(int status, List<Map.Entry<String, String>> headers, List<ByteBuffer> body) {
        Headers kept = Headers.of(headers).endToEnd().without("Set-Cookie", "Date", "Content-Length", Headers.REPLAYED);
        return create(status, true, kept.fields(), body);
    }

    /**
     * Returns a placeholder for a response that cannot be stored. Retries get {@code response-not-stored}, with this
     * status and location. A location of more than 8,192 characters is left out.
     *
     * @throws IllegalArgumentException if the status is not {@linkplain #isFinalStatus final}, or the location could
     *     not be sent
     */
    public static StoredResponse notStored(int status, @Nullable String location) {
        boolean kept = location != null && location.length() <= MAX_LOCATION_LENGTH;
        return create(status, false, kept ? List.of(Map.entry("Location", location)) : List.of(), List.of());
    }

    /** Returns whether a response can end with this status: 200 to 999. */
    public static boolean isFinalStatus(int status) {
        return status >= 200 && status <= 999;
    }

    /** Starts the definition of the operation that holds the HTTP records, for responses of the default size. */
    public static Operation.Builder<StoredResponse> operation(Semel semel) {
        return operation(semel, HttpRules.defaults());
    }

    /** Starts the definition of the operation that holds the HTTP records, for responses within these rules' limit. */
    public static Operation.Builder<StoredResponse> operation(Semel semel, HttpRules rules) {
        return semel.operation(OPERATION, Codec.of(StoredResponse::encoded, ResponseFormat::decode))
                .maxResultBytes(rules.maxResponseBytes() + ResponseFormat.MAX_HEAD_BYTES)
                .whenTooLarge(response -> notStored(response.status, new Headers(response.headers).first("Location")));
    }

    /** Starts the definition of the same operation under the transactional guarantee. */
    public static TransactionalOperation.Builder<StoredResponse> transactional(Semel semel, HttpRules rules) {
        return semel.transactional(OPERATION, Codec.of(StoredResponse::encoded, ResponseFormat::decode))
                .maxResultBytes(rules.maxResponseBytes() + ResponseFormat.MAX_HEAD_BYTES);
    }

    private static StoredResponse create(
            int status, boolean replayable, List<Map.Entry<String, String>> headers, List<ByteBuffer> body) {
        if (!isFinalStatus(status)) {
            throw new IllegalArgumentException("A response's status is 200 to 999, not " + status);
        }
        for (Map.Entry<String, String> field : headers) {
            if (!Headers.isName(field.getKey())) {
                throw new IllegalArgumentException("A header's name is empty or has a character that HTTP forbids");
            }
            if (!Headers.isValue(field.getValue())) {
                throw new IllegalArgumentException("The " + field.getKey()
                        + " header has a line break, a control character or a character outside ISO 8859-1");
            }
        }
        return ResponseFormat.encode(
                status, replayable, new Headers(headers).withoutSessionIds().fields(), body);
    }

    /**
     * Returns what may be stored when {@code record} is resolved with this response. That is the whole response, or
     * {@linkplain #notStored a placeholder} if the request's rules {@linkplain HttpRules.Builder#storeBody store no
     * body}.
     */
    public StoredResponse forRecord(RecordInfo record) {
        return RecordReference.storesBody(record.reference())
                ? this
                : notStored(status, new Headers(headers).first("Location"));
    }

    /** Returns the first response's status. */
    public int status() {
        return status;
    }

    /** Returns false if this is only {@linkplain #notStored a placeholder} for the response. */
    public boolean isReplayable() {
        return replayable;
    }

    /** Returns the stored headers in their order. A repeated header has one entry for each value. */
    public List<Map.Entry<String, String>> headers() {
        return headers;
    }

    /** Returns a fresh read-only view of the body. */
    public ByteBuffer body() {
        return ByteBuffer.wrap(encoded, bodyOffset, encoded.length - bodyOffset)
                .slice()
                .asReadOnlyBuffer();
    }

    byte[] encoded() {
        return encoded;
    }

    /** Returns only the status and the size, because the content may be secret. */
    @Override
    public String toString() {
        return status + (replayable ? " with " + body().remaining() + " bytes" : " (response not stored)");
    }
}
