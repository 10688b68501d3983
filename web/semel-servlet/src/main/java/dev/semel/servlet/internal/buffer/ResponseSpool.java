package dev.semel.servlet.internal.buffer;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.servlet.internal.container.FilterLog;
import java.io.BufferedOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Holds a response's body until it is recorded: in memory while it can be stored, and then in a temporary file. */
final class ResponseSpool {
    private static final long MAX_BYTES = 1L << 30;

    /** While it waits for the store, a body is held here, in its record, and by the store's driver. */
    private static final int COPIES = 3;

    private final MemoryBudget.Share share;
    private final int memoryLimit;
    private Body.Builder start = new Body.Builder();
    private long size;
    private @Nullable Path file;
    private @Nullable OutputStream rest;

    ResponseSpool(MemoryBudget.Share share, int memoryLimit) {
        this.share = share;
        this.memoryLimit = memoryLimit;
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        long grown = size + length;
        if (grown > MAX_BYTES) {
            throw new IOException("A protected response may have at most 1 GiB. Exclude this path from the filter");
        }
        if (rest == null && grown <= memoryLimit && share.growTo(grown * COPIES)) {
            start.append(bytes, offset, length);
        } else {
            rest().write(bytes, offset, length);
        }
        size = grown;
    }

    long size() {
        return size;
    }

    /** Returns the bytes that are in memory. */
    Body start() {
        return start.build();
    }

    /** Returns whether {@link #start()} is all of it. */
    boolean isInMemory() {
        return file == null;
    }

    void copyTo(OutputStream out) throws IOException {
        start().open().transferTo(out);
        if (rest != null && file != null) {
            rest.flush();
            try (InputStream in = new FileInputStream(file.toFile())) {
                in.transferTo(out);
            }
        }
    }

    void clear() {
        try (OutputStream closing = rest) {
            if (file != null) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            FilterLog.LOG.warn("The temporary file {} could not be removed: {}", file, e.toString());
        }
        start = new Body.Builder();
        size = 0;
        file = null;
        rest = null;
    }

    /** Opens the file as a stream, because an interrupt of the handler's thread would close a channel. */
    private OutputStream rest() throws IOException {
        if (rest == null) {
            file = Files.createTempFile("semel-response-", null);
            rest = new BufferedOutputStream(new FileOutputStream(file.toFile()));
        }
        return rest;
    }
}
