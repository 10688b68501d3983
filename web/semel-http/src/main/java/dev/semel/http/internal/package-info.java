/**
 * The HTTP rules as steps for an adapter, free of any server's types. Not an API.
 *
 * <p>An adapter asks {@link dev.semel.http.internal.Admission} whether a request is protected, buffers its body, runs
 * the call, hands the handler's response to {@link dev.semel.http.internal.Recorder}, and answers every request that
 * did not reach the handler from {@link dev.semel.http.internal.Replies}.
 */
@NullMarked
package dev.semel.http.internal;

import org.jspecify.annotations.NullMarked;
