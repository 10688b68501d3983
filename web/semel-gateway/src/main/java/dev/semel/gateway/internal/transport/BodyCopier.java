package dev.semel.gateway.internal.transport;

import dev.semel.http.internal.message.Body;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Moves bytes one piece at a time. For back-pressure, each waits until the socket has taken the previous one. */
public final class BodyCopier {
    private static final Future<Boolean> MORE = Future.succeededFuture(true);
    private static final Future<Boolean> NO_MORE = Future.succeededFuture(false);

    private BodyCopier() {}

    public static Future<Void> copy(Supplier<Future<Optional<Buffer>>> from, Function<Buffer, Future<Void>> to) {
        return Futures.repeat(() ->
                Futures.then(from.get(), piece -> piece.isPresent() ? more(to.apply(piece.get())) : NO_MORE));
    }

    /** Copies block by block, because the network library copies whatever it is given into direct memory. */
    public static Future<Void> copy(Body from, Function<Buffer, Future<Void>> to) {
        Iterator<ByteBuffer> blocks = from.blocks().iterator();
        return Futures.repeat(() -> blocks.hasNext() ? more(to.apply(viewOf(blocks.next()))) : NO_MORE);
    }

    private static Future<Boolean> more(Future<Void> written) {
        return Futures.then(written, done -> MORE);
    }

    /** Returns whether the body is small enough to write in one piece. */
    public static boolean isSmall(Body body) {
        return body.size() <= Body.BLOCK_BYTES;
    }

    public static Buffer buffer(Body body) {
        Buffer buffer = Buffer.buffer((int) body.size());
        body.blocks().forEach(block -> buffer.setBytes(buffer.length(), block));
        return buffer;
    }

    private static Buffer viewOf(ByteBuffer block) {
        return BufferInternal.buffer(Unpooled.wrappedBuffer(block));
    }
}
