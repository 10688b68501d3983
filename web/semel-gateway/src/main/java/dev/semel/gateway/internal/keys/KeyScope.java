package dev.semel.gateway.internal.keys;

import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.internal.admission.BodyKey;
import java.util.Locale;

/**
 * The settings of a route that decide which record a request has.
 *
 * @param source the key's header in lower case, or its JSON Pointer
 * @param callerHeader in lower case, or empty
 */
record KeyScope(String source, KeySpace space, String callerHeader) {

    static KeyScope of(RouteConfig plan) {
        BodyKey bodyKey = plan.find(SettingTable.KEY_POINTER);
        return new KeyScope(
                bodyKey == null ? plan.rules().keyHeader().toLowerCase(Locale.ROOT) : bodyKey.pointer(),
                plan.keySpace(),
                plan.rules().callerHeader().orElse("").toLowerCase(Locale.ROOT));
    }

    /** The scope of the requests to one path, in a form that equals any other which gives them the same records. */
    KeyScope at(String path) {
        return new KeyScope(source, new KeySpace.Named(space.nameAt(path)), callerHeader);
    }
}
