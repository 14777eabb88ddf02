cushrink_component(passes FOLDERS text statements loops expressions declarations inlining cxx preprocessor cuda values USES source)
