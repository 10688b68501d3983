package dev.semel.http.internal;

import java.io.IOException;
import java.io.InputStream;

/** Bytes that can be read more than once. */
interface Content {

    /** A stream from the first byte, which needs no closing. */
    InputStream open() throws IOException;

    /** The number of bytes. */
    long size();
}
