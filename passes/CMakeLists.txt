cushrink_component(passes FOLDERS text statements loops expressions declarations inlining cxx cuda values USES program)
