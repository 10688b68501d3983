package dev.semel.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/**
 * A module whose jar is published, as its pom and its compiled classes describe it.
 *
 * @param folder relative to the repository's root, such as {@code core/semel-core}
 */
record Published(String folder) {
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

    static List<Published> all() {
        return inPom(".", "project/modules/module").stream()
                .filter(module ->
                        !inPom(module, "project/properties/maven.deploy.skip").contains("true"))
                .filter(module -> !inPom(module, "project/packaging").contains("pom"))
                .map(Published::new)
                .toList();
    }

    static Published named(String name) {
        return all().stream().filter(it -> it.name().equals(name)).findFirst().orElseThrow();
    }

    /** Returns the text of each element at a path such as {@code project/modules/module}. */
    static List<String> inPom(String folder, String path) {
        String query = path.replaceAll("[\\w.]+", "*[local-name()='$0']");
        try {
            NodeList nodes = (NodeList) XPathFactory.newInstance()
                    .newXPath()
                    .evaluate(
                            query,
                            new InputSource(ROOT.resolve(folder)
                                    .resolve("pom.xml")
                                    .toUri()
                                    .toString()),
                            XPathConstants.NODESET);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(i -> nodes.item(i).getTextContent().strip())
                    .toList();
        } catch (XPathExpressionException e) {
            throw new IllegalStateException("Cannot read the pom in " + folder, e);
        }
    }

    /** Returns the artifact id, which is also the last part of the folder. */
    String name() {
        return Path.of(folder).getFileName().toString();
    }

    /** Returns the artifact ids that its pom and the parent pom depend on, other than for tests. */
    List<String> dependencies() {
        return List.of(".", folder).stream()
                .flatMap(module -> inPom(module, "project/dependencies/dependency").stream())
                .map(dependency -> List.of(dependency.split("\\s+", -1)))
                .filter(words -> !words.contains("test"))
                .map(words -> words.get(1))
                .toList();
    }

    Path sources() {
        return ROOT.resolve(folder).resolve("src/main/java");
    }

    Path classes() {
        return ROOT.resolve(folder).resolve("target/classes");
    }

    ModuleDescriptor descriptor() {
        try (InputStream bytes = Files.newInputStream(classes().resolve("module-info.class"))) {
            return ModuleDescriptor.read(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the packages that it exports to everyone. */
    Set<String> api() {
        return descriptor().exports().stream()
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return name();
    }
}
