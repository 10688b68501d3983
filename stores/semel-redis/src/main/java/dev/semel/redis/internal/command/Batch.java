package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Request;
import java.util.List;

/** The commands of one script call. The reply has the time, and then an answer for each command that was run. */
interface Batch {
    /** Each count that a script is told must fit in a byte. */
    int MAX_COMMANDS = 128;

    /** A larger command has a batch to itself. */
    int MAX_BYTES = 256 * 1024;

    static Batch of(List<RecordCommand<?>> commands) {
        return commands.size() == 1 && commands.get(0).isUploaded()
                ? new UploadBatch(commands.get(0))
                : RecordBatch.of(commands);
    }

    /** Returns the commands in the order of their answers. */
    List<RecordCommand<?>> commands();

    Request.Scripted request(KeyLayout layout, int shard);
}
