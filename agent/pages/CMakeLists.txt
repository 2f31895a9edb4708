redtag_folder(pages USES store)
