package web

func (s *Site) sourceRoutes() []route {
	return []route{
		{get, "/sources", admin, s.sourceList},
		{get, "/sources/new", admin, s.newSource},
		{post, "/sources", admin, s.createSource},
		{get, "/sources/{id}", admin, s.source},
		{get, "/sources/{id}/edit", admin, s.editSource},
		{post, "/sources/{id}", admin, s.updateSource},
		{post, "/sources/{id}/secret", admin, s.rotateSecret},
		{post, "/sources/{id}/retire", admin, s.retireSecret},
		{get, "/sources/{id}/archive", admin, s.confirmArchive},
		{post, "/sources/{id}/archive", admin, s.archiveSource},
		{post, "/sources/{id}/restore", admin, s.restoreSource},
	}
}
