package dev.semel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps out of the exported packages what users should not see. */
class ApiTest {
    /** The libraries that a module exists to adapt, and so may show. */
    private static final Map<String, List<String>> ADAPTS = Map.of(
            "semel-kafka", List.of("org.apache.kafka."),
            "semel-micrometer", List.of("io.micrometer."),
            "semel-redis", List.of("io.lettuce."),
            "semel-servlet", List.of("jakarta.servlet."),
            "semel-spring-boot-starter", List.of("org.springframework."),
            "semel-testkit", List.of("org.junit."));

    private static JavaClasses classes;
    private static Set<String> exported;

    @BeforeAll
    static void readClasses() {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        classes = new ClassFileImporter()
                .importPaths(Published.all().stream().map(Published::classes).toList());
        exported = Published.all().stream().flatMap(it -> it.api().stream()).collect(Collectors.toSet());
        assertThat(classes.stream().filter(ApiTest::isApi)).isNotEmpty();
    }

    @ParameterizedTest
    @MethodSource("dev.semel.compatibility.Published#all")
    void exportsNoInternalPackage(Published module) {
        assertThat(module.api()).noneMatch(name -> name.contains(".internal"));
    }

    @ParameterizedTest
    @MethodSource("dev.semel.compatibility.Published#all")
    void signaturesShowOnlyTheJdkTheApiAndWhatTheModuleAdapts(Published module) {
        Set<String> api = module.api();
        List<String> leaks = new ArrayList<>();
        for (JavaClass type : classes) {
            if (!api.contains(type.getPackageName()) || !isApi(type)) {
                continue;
            }
            supertypesOf(type)
                    .filter(shown -> !mayShow(module, shown) && !isHiddenNeighbour(shown, type))
                    .forEach(shown -> leaks.add(type.getName() + " is declared with " + shown.getName()));
            type.getAllMembers().stream()
                    .filter(ApiTest::isVisible)
                    .forEach(member -> member.getAllInvolvedRawTypes().stream()
                            .filter(shown -> !mayShow(module, shown))
                            .forEach(shown -> leaks.add(member.getFullName() + " shows " + shown.getName())));
            type.getCodeUnits().stream()
                    .filter(ApiTest::isVisible)
                    .forEach(unit -> unit.getExceptionTypes().stream()
                            .filter(shown -> !mayShow(module, shown))
                            .forEach(shown -> leaks.add(unit.getFullName() + " throws " + shown.getName())));
        }

        assertThat(leaks).isEmpty();
    }

    /** Doclint could see to this, but would then ask for a tag on every parameter too. */
    @ParameterizedTest
    @MethodSource("dev.semel.compatibility.Published#all")
    void everyPublicTypeHasJavadoc(Published module) throws IOException {
        List<String> undocumented = new ArrayList<>();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            for (String name : module.api()) {
                List<Path> sources = sourcesIn(module.sources().resolve(name.replace('.', '/')));
                JavacTask task = (JavacTask)
                        compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
                for (CompilationUnitTree unit : task.parse()) {
                    findUndocumented(Trees.instance(task), new TreePath(unit), unit.getTypeDecls(), name, undocumented);
                }
            }
        }

        assertThat(undocumented).isEmpty();
    }

    private static void findUndocumented(
            Trees trees, TreePath parent, List<? extends Tree> members, String prefix, List<String> undocumented) {
        for (Tree member : members) {
            if (member instanceof ClassTree type && isVisible(type, parent.getLeaf())) {
                TreePath path = new TreePath(parent, type);
                String name = prefix + "." + type.getSimpleName();
                String comment = trees.getDocComment(path);
                if (comment == null || comment.isBlank()) {
                    undocumented.add(name);
                }
                findUndocumented(trees, path, type.getMembers(), name, undocumented);
            }
        }
    }

    private static List<Path> sourcesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".java")).toList();
        }
    }

    private static Stream<JavaClass> supertypesOf(JavaClass type) {
        return Stream.<Stream<? extends JavaType>>of(
                        type.getSuperclass().stream(), type.getInterfaces().stream(), type.getTypeParameters().stream())
                .flatMap(types -> types.flatMap(it -> it.getAllInvolvedRawTypes().stream()));
    }

    /** A package-private supertype is no leak in itself. The members that it hands down are checked. */
    private static boolean isHiddenNeighbour(JavaClass supertype, JavaClass type) {
        return supertype.getPackageName().equals(type.getPackageName());
    }

    private static boolean mayShow(Published module, JavaClass shown) {
        JavaClass type = shown.getBaseComponentType();
        String name = type.getName();
        return type.isPrimitive()
                || name.startsWith("java.")
                || name.startsWith("javax.")
                || isApi(type)
                || ADAPTS.getOrDefault(module.name(), List.of()).stream().anyMatch(name::startsWith);
    }

    private static boolean isApi(JavaClass type) {
        return exported.contains(type.getPackageName())
                && isVisible(type.getModifiers())
                && type.getEnclosingClass().map(ApiTest::isApi).orElse(true);
    }

    private static boolean isVisible(JavaMember member) {
        return isVisible(member.getModifiers()) && !member.getModifiers().contains(JavaModifier.SYNTHETIC);
    }

    private static boolean isVisible(Set<JavaModifier> modifiers) {
        return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    }

    private static boolean isVisible(ClassTree type, Tree parent) {
        Set<Modifier> modifiers = type.getModifiers().getFlags();
        return modifiers.contains(Modifier.PUBLIC)
                || modifiers.contains(Modifier.PROTECTED)
                || parent.getKind() == Tree.Kind.INTERFACE
                || parent.getKind() == Tree.Kind.ANNOTATION_TYPE;
    }
}
