package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.ConnectionSlots;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.internal.control.CancelAllowance;
import dev.semel.http.internal.message.MemoryBudget;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What all event loops of one gateway share.
 *
 * @param requests counts the running requests, which a shutdown waits for up to the drain timeout
 * @param calls counts the protected requests whose records are unsettled, which a shutdown waits for
 */
public record GatewayState(
        MemoryBudget budget,
        ConnectionSlots connections,
        InFlightCounter requests,
        InFlightCounter calls,
        AtomicBoolean draining,
        RefusalCounts refusals,
        CancelAllowance cancellations,
        ThrottledWarnings warnings) {

    public GatewayState(GatewayConfig config) {
        this(
                MemoryBudget.forGateway(config.get(SettingTable.BUFFER_BUDGET)),
                new ConnectionSlots(config.get(SettingTable.MAX_CONNECTIONS)),
                new InFlightCounter(),
                new InFlightCounter(),
                new AtomicBoolean(),
                new RefusalCounts(),
                new CancelAllowance(),
                new ThrottledWarnings());
    }
}
