package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The commands of one call of {@code batch.lua}, in the order that lets it do the most at once. Those about one record
 * keep their order.
 *
 * @param claims how many leading commands claim an unfinished record
 * @param distinct how many leading commands are about different records, which is at least {@code claims}
 */
record RecordBatch(List<RecordCommand<?>> commands, int claims, int distinct) implements Batch {
    static RecordBatch of(List<RecordCommand<?>> given) {
        List<RecordCommand<?>> commands = new ArrayList<>(given.size());
        Set<RecordId> seen = new HashSet<>(2 * given.size());
        int claims = 0;
        int distinct = 0;
        for (RecordCommand<?> command : given) {
            if (seen.add(command.id)) {
                commands.add(command.claimsUnfinished() ? claims++ : distinct, command);
                distinct++;
            } else {
                commands.add(command);
            }
        }
        return new RecordBatch(commands, claims, distinct);
    }

    @Override
    public Request.Scripted request(KeyLayout layout, int shard) {
        List<byte[]> keys = new ArrayList<>(commands.size() + 1);
        List<byte[]> arguments = new ArrayList<>(commands.size() + 1);
        ByteBuffer joined = ByteBuffer.allocate(2 + commands.size() * RecordCommand.BYTES)
                .put((byte) claims)
                .put((byte) distinct);
        boolean confirmed = false;
        keys.add(layout.index(shard));
        arguments.add(joined.array());
        for (RecordCommand<?> command : commands) {
            keys.add(layout.record(shard, command.id.bytes()));
            command.writeTo(joined);
            arguments.add(command.body);
            confirmed |= command.isConfirmed();
        }
        return new Request.Scripted(Script.BATCH, keys, arguments, confirmed);
    }
}
