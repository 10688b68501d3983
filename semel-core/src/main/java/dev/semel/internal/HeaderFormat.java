package dev.semel.internal;

import dev.semel.internal.Contents.Asking;
import dev.semel.internal.Contents.Progress;
import dev.semel.internal.Contents.Request;
import java.time.Duration;

/** The stored form of a record's header. Its version also stands for the form of the payload. */
final class HeaderFormat {
    private static final int VERSION = 1;

    private HeaderFormat() {}

    static byte[] write(Contents contents) {
        Request request = contents.request();
        Progress progress = contents.progress();
        Asking asking = contents.asking();
        return new ByteWriter()
                .number(VERSION)
                .text(request.namespace())
                .text(request.operation())
                .bytes(request.fingerprint())
                .bytes(request.credential())
                .text(request.reference())
                .number(request.retention().toMillis())
                .number(request.stepped() ? 1 : 0)
                .number(progress.owner())
                .text(progress.step())
                .number(progress.finishedSteps())
                .text(progress.cause())
                .number(progress.resumedAt())
                .number(asking.asker())
                .number(asking.until())
                .number(asking.asks())
                .toBytes();
    }

    static Contents read(byte[] header, byte[] payload) {
        ByteReader in = new ByteReader(header);
        int version = in.count();
        if (version > VERSION) {
            throw new FormatException("The record has format version " + version + ", and this Semel reads only "
                    + VERSION + ". Upgrade Semel on this node");
        }
        Request request = new Request(
                in.text(), in.text(), in.bytes(), in.bytes(), in.text(), Duration.ofMillis(in.number()), in.flag());
        Progress progress = new Progress(in.number(), in.text(), in.count(), in.text(), in.number());
        Asking asking = new Asking(in.number(), in.number(), in.count());
        if (version != VERSION || in.hasMore()) {
            throw FormatException.damaged();
        }
        return new Contents(request, progress, asking, payload);
    }
}
