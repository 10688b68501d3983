package dev.semel.servlet.internal.exchange;

import dev.semel.Doubt;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import java.time.Duration;

/**
 * The settings of one path, with all defaults applied.
 *
 * @param maxWait how long a duplicate waits for the first response
 */
public record RouteOptions(
        HttpRules rules,
        boolean form,
        boolean transactional,
        Duration retention,
        Duration maxWait,
        Doubt<StoredResponse> doubt,
        boolean hasDoubtPolicy) {}
