cushrink_component(reducer FOLDERS batch job search USES oracle passes report TBB::tbb)
