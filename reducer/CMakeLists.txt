cushrink_component(reducer FOLDERS corpus USES oracle passes report TBB::tbb)
