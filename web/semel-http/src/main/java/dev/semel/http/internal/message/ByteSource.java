package dev.semel.http.internal.message;

import java.io.IOException;
import java.io.InputStream;

/** Bytes that can be read more than once. */
public interface ByteSource {

    /** Returns a stream from the first byte, which needs no closing. */
    InputStream open() throws IOException;

    /** Returns the number of bytes. */
    long size();
}
