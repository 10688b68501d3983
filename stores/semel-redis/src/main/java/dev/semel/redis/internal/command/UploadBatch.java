package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import java.nio.ByteBuffer;
import java.util.List;

/** One call of {@code upload.lua}, for a replacement that is too large to share a batch. */
record UploadBatch(RecordCommand<?> command) implements Batch {
    @Override
    public List<RecordCommand<?>> commands() {
        return List.of(command);
    }

    @Override
    public Request.Scripted request(KeyLayout layout, int shard) {
        ByteBuffer bytes = ByteBuffer.allocate(RecordCommand.BYTES);
        command.writeTo(bytes);
        List<byte[]> keys =
                List.of(layout.index(shard), layout.record(shard, command.id.bytes()), layout.newUpload(shard));
        return new Request.Scripted(Script.UPLOAD, keys, List.of(bytes.array()), true, command.body);
    }
}
